// Package toolchain runs programs that use another language's own compiler as a
// library. The measuring tools take them for oracles; byleave itself needs none.
package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Java returns the command that runs a source file, which it writes in scratch.
// It needs a JDK, version 17 or later, on the PATH.
func Java(scratch string, source []byte, args ...string) (*exec.Cmd, error) {
	program := filepath.Join(scratch, "Oracle.java")
	return exec.Command("java", append([]string{program}, args...)...), os.WriteFile(program, source, 0o600)
}

// TypeScript returns the command that runs a Node.js script which requires the
// typescript package. That is installed in the user's cache the first time.
func TypeScript(scratch string, source []byte, args ...string) (*exec.Cmd, error) {
	modules, err := install("typescript-5", "typescript@5")
	if err != nil {
		return nil, err
	}
	return node(modules, scratch, source, args)
}

// Components is like [TypeScript], with the compilers and language tools of Vue and Svelte.
func Components(scratch string, source []byte, args ...string) (*exec.Cmd, error) {
	modules, err := install("components", "typescript@5", "vue@3", "@vue/language-core@3", "svelte@5", "svelte2tsx@0.7")
	if err != nil {
		return nil, err
	}
	return node(modules, scratch, source, args)
}

func node(modules, scratch string, source []byte, args []string) (*exec.Cmd, error) {
	program := filepath.Join(scratch, "oracle.cjs")
	cmd := exec.Command("node", append([]string{"--max-old-space-size=4096", program}, args...)...)
	cmd.Env = append(os.Environ(), "NODE_PATH="+modules)
	return cmd, os.WriteFile(program, source, 0o600)
}

// TSC returns the command that runs TypeScript's native compiler, which is
// installed in the user's cache the first time.
func TSC(args ...string) (*exec.Cmd, error) {
	modules, err := install("typescript-7", "typescript@7")
	return exec.Command(filepath.Join(modules, ".bin", "tsc"), args...), err
}

// install returns the node_modules folder of the given name, which has the packages.
func install(name string, packages ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "byleave-"+name)
	modules := filepath.Join(prefix, "node_modules")
	if _, err := os.Stat(filepath.Join(modules, "typescript", "package.json")); err == nil {
		return modules, nil
	}
	out, err := exec.Command("npm", append([]string{"install", "--prefix", prefix, "--ignore-scripts"}, packages...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("npm install %s: %w\n%s", strings.Join(packages, " "), err, out)
	}
	return modules, nil
}

// Dotnet is the .NET SDK.
type Dotnet struct {
	program, roslyn string
	// Framework and Web are folders of reference assemblies. Web may be empty.
	Framework, Web string
}

// FindDotnet returns the SDK of the dotnet on the PATH.
func FindDotnet() (Dotnet, error) {
	program, err := exec.LookPath("dotnet")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return Dotnet{}, err
	}
	last := func(pattern string) string {
		found, _ := filepath.Glob(filepath.Join(filepath.Dir(program), pattern))
		if found == nil {
			return ""
		}
		return found[len(found)-1]
	}
	sdk := Dotnet{
		program:   program,
		roslyn:    last("sdk/*/Roslyn/bincore"),
		Framework: last("packs/Microsoft.NETCore.App.Ref/*/ref/*"),
		Web:       last("packs/Microsoft.AspNetCore.App.Ref/*/ref/*"),
	}
	if sdk.roslyn == "" || sdk.Framework == "" {
		return Dotnet{}, errors.New(program + " has no SDK beside it; install the .NET SDK")
	}
	return sdk, nil
}

// CSharp compiles a source file in scratch, and returns the command that runs it.
// It uses the SDK's own copy of Roslyn, so no package is restored.
func (sdk Dotnet) CSharp(scratch string, source []byte, args ...string) (*exec.Cmd, error) {
	file := filepath.Join(scratch, "Oracle.cs")
	program := filepath.Join(scratch, "oracle.dll")
	err := errors.Join(
		os.WriteFile(file, source, 0o600),
		os.Symlink(filepath.Join(sdk.roslyn, "csc.runtimeconfig.json"), filepath.Join(scratch, "oracle.runtimeconfig.json")),
	)
	libraries, _ := filepath.Glob(filepath.Join(sdk.Framework, "*.dll"))
	for _, name := range []string{"Microsoft.CodeAnalysis.dll", "Microsoft.CodeAnalysis.CSharp.dll"} {
		libraries = append(libraries, filepath.Join(scratch, name))
		err = errors.Join(err, os.Symlink(filepath.Join(sdk.roslyn, name), filepath.Join(scratch, name)))
	}
	if err != nil {
		return nil, err
	}
	compile := exec.Command(sdk.program, filepath.Join(sdk.roslyn, "csc.dll"), "-nologo", "-out:"+program, file)
	for _, library := range libraries {
		compile.Args = append(compile.Args, "-r:"+library)
	}
	if out, err := compile.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling it: %w\n%s", err, out)
	}
	return exec.Command(sdk.program, append([]string{program}, args...)...), nil
}
