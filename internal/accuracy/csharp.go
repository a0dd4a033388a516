package main

import (
	_ "embed"
	"os/exec"

	"github.com/byleave/byleave/internal/toolchain"
)

//go:embed oracles/Uses.cs
var csharpOracle []byte

func init() {
	oracles["csharp"] = func(dir, scratch string) (*exec.Cmd, error) {
		sdk, err := toolchain.FindDotnet()
		if err != nil {
			return nil, err
		}
		args := []string{dir, sdk.Framework}
		if sdk.Web != "" {
			args = append(args, sdk.Web)
		}
		return sdk.CSharp(scratch, csharpOracle, args...)
	}
}
