package main

import (
	"github.com/urfave/cli/v2"
)

func (a *app) refuseCommand() *cli.Command { return &cli.Command{Name: "refuse"} }
