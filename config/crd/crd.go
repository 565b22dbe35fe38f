// Package crd holds the generated CustomResourceDefinitions, so that the command line can validate offline.
// It imports no other package of this module.
package crd

import "embed"

// Bases has one file for each kind, under bases/.
//
//go:embed bases/*.yaml
var Bases embed.FS
