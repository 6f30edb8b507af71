inputs:
  punches: data/punches.csv
  employees: data/employees.csv
output_dir: exports
sites: [PLANT-1, PLANT-2, PLANT-4]
rules:
  round_to_minutes: 15
  daily_overtime_after: 8
  overtime_multiplier: 1.5
  night_premium: 1.75
  night_starts: 22
  night_ends: 6
holidays: ["2024-01-01", "2024-03-29", "2024-05-01", "2024-05-27"]
