package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

//go:embed story.sh
var story []byte

// addStory plays story.sh in an empty home, and adds the fields that it printed.
func (s facts) addStory(ctx context.Context, binary, scratch string) error {
	home := filepath.Join(scratch, "home")
	bin := filepath.Join(home, "bin")
	if err := os.MkdirAll(bin, 0o777); err != nil {
		return err
	}
	if err := os.Symlink(binary, filepath.Join(bin, "byleave")); err != nil {
		return err
	}
	script := filepath.Join(scratch, "story.sh")
	if err := os.WriteFile(script, story, 0o666); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "sh", script)
	cmd.Dir = home
	cmd.Env = []string{"HOME=" + home, "PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C"}
	if _, err := output(cmd); err != nil {
		return err
	}
	outputs, err := os.ReadDir(filepath.Join(home, "out"))
	if err != nil {
		return err
	}
	for _, file := range outputs {
		data, err := os.ReadFile(filepath.Join(home, "out", file.Name()))
		if err != nil {
			return err
		}
		if err := s.addOutput(file.Name(), data); err != nil {
			return err
		}
	}
	return nil
}

// addOutput adds the fields of each JSON value that a command printed.
func (s facts) addOutput(command string, data []byte) error {
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var value any
		if err := decoder.Decode(&value); err != nil {
			return fmt.Errorf("the output of %s is not JSON: %w", command, err)
		}
		s.addValue("json "+command+" $", value)
	}
	return nil
}

func (s facts) addValue(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		s.add(path, "object")
		for name, field := range value {
			s.addValue(path+"."+name, field)
		}
	case []any:
		s.add(path, "array")
		for _, item := range value {
			s.addValue(path+"[]", item)
		}
	case string:
		s.add(path, "string")
		if _, err := time.Parse(time.RFC3339, value); err == nil {
			s.add(path, "time")
		}
	case float64:
		s.add(path, "number")
	case bool:
		s.add(path, "boolean")
	case nil:
		s.add(path, "null")
	}
}
