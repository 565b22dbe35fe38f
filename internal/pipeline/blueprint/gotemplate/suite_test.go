package gotemplate_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestGotemplate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "gotemplate")
}
