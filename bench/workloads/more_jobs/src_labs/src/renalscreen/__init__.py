"""Find patients whose kidney function is falling."""
