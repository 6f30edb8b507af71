package acceptance

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"magicpush/internal/config"
	"magicpush/internal/schemas"
	"magicpush/internal/session"
	"magicpush/internal/testenv"
	"magicpush/smt"
)

// testRecordedSchemas demands the same rewrite from a copy of the code that has the schemas in place of the data.
func testRecordedSchemas(t *testing.T, samples []sample) {
	solver := &smt.Solver{Path: testenv.Z3(t), Timeout: hangTimeout}
	defer solver.Close()
	recorded := 0
	for _, s := range samples {
		source, folder, bare := read(t, s.path), filepath.Dir(s.path), s
		script, err := session.Load(s.path, source, session.Options{})
		if err != nil {
			t.Fatal(err)
		}
		found, _ := schemas.Of(script)
		settings, err := config.Record(filepath.Join(folder, config.FileName), found.Entries)
		if err != nil {
			t.Fatalf("%s: %v", s.name, err)
		}
		recorded += len(found.Entries)
		elsewhere := folderWith(t, map[string]string{config.FileName: string(settings)})
		copyCode(t, folder, elsewhere)
		bare.path = filepath.Join(elsewhere, filepath.Base(s.path))
		with, without := s.rewritten(t, string(source), solver), bare.rewritten(t, string(source), solver)
		if with != without {
			t.Errorf("%s:\n%s", s.name, udiff.Unified("data", "schema", with, without))
		}
	}
	if recorded < len(samples) {
		t.Errorf("%d scripts gave only %d schemas", len(samples), recorded)
	}
}

func copyCode(t *testing.T, from, to string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !session.IsPython(name) && filepath.Dir(name) != "bin" {
			return err
		}
		target := filepath.Join(to, name)
		code := read(t, filepath.Join(from, name))
		return errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, code, 0o666))
	})
	if err != nil {
		t.Fatal(err)
	}
}
