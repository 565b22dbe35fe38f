package blueprint

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/patches"
)

// PatchNotes are the values that patches give for one cluster, and that are hardly meant. They are for admission:
// a cluster that has such a value goes on being built with it.
type PatchNotes struct {
	// Blank are the templates that print nothing, and Exponent those that print an integer as a float.
	Blank, Exponent field.ErrorList
	// Misread are those that print a tenant's string where YAML reads it as other text.
	Misread field.ErrorList
}

func (bp *Blueprint) addPatchNote(note *patches.Error) {
	path := specPath.Child("profile")
	if i := slices.IndexFunc(note.Params, func(name string) bool { return isSet(bp.Tenant.Spec.Params[name]) }); i >= 0 {
		path = paramsPath.Key(note.Params[i])
	}
	detail := fmt.Sprintf("%s: %v", note.Subject, note.Err)
	list := &bp.PatchNotes.Exponent
	err := field.Forbidden(path, detail)
	if errors.Is(note, patches.ErrBlank) {
		list = &bp.PatchNotes.Blank
	} else if misread, isMisread := errors.AsType[*patches.MisreadError](note); isMisread {
		list = &bp.PatchNotes.Misread
		err = field.Invalid(path, misread.Text, detail)
	}
	// A patch runs once for each pool.
	if !slices.ContainsFunc(*list, func(known *field.Error) bool { return known.Detail == detail && known.BadValue == err.BadValue }) {
		*list = append(*list, err)
	}
}
