package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed oracles/Uses.cs
var csharpOracle []byte

// The C# oracle needs the .NET SDK, with dotnet on the PATH. It is compiled
// against the SDK's own copy of Roslyn, so no package is restored.
func init() { oracles["csharp"] = buildCSharpOracle }

func buildCSharpOracle(dir, scratch string) (*exec.Cmd, error) {
	dotnet, err := exec.LookPath("dotnet")
	if err == nil {
		dotnet, err = filepath.EvalSymlinks(dotnet)
	}
	if err != nil {
		return nil, err
	}
	last := func(pattern string) string {
		found, _ := filepath.Glob(filepath.Join(filepath.Dir(dotnet), pattern))
		if found == nil {
			return ""
		}
		return found[len(found)-1]
	}
	roslyn := last("sdk/*/Roslyn/bincore")
	framework := last("packs/Microsoft.NETCore.App.Ref/*/ref/*")
	if roslyn == "" || framework == "" {
		return nil, errors.New(dotnet + " has no SDK beside it; install the .NET SDK")
	}

	source := filepath.Join(scratch, "Uses.cs")
	program := filepath.Join(scratch, "uses.dll")
	err = errors.Join(
		os.WriteFile(source, csharpOracle, 0o600),
		os.Symlink(filepath.Join(roslyn, "csc.runtimeconfig.json"), filepath.Join(scratch, "uses.runtimeconfig.json")),
	)
	libraries, _ := filepath.Glob(filepath.Join(framework, "*.dll"))
	for _, name := range []string{"Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"} {
		libraries = append(libraries, filepath.Join(scratch, name))
		err = errors.Join(err, os.Symlink(filepath.Join(roslyn, name), filepath.Join(scratch, name)))
	}
	if err != nil {
		return nil, err
	}
	compile := exec.Command(dotnet, filepath.Join(roslyn, "csc.dll"), "-nologo", "-out:"+program, source)
	for _, library := range libraries {
		compile.Args = append(compile.Args, "-r:"+library)
	}
	if out, err := compile.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling it: %w\n%s", err, out)
	}

	run := exec.Command(dotnet, program, dir, framework)
	if web := last("packs/Microsoft.AspNetCore.App.Ref/*/ref/*"); web != "" {
		run.Args = append(run.Args, web)
	}
	return run, nil
}
