package params

import (
	"regexp"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// quantityCall matches a rule's call of quantity or isQuantity. CEL counts them as cheap, whatever their argument.
var quantityCall = regexp.MustCompile(`(?:quantity|isQuantity)\(`)

// quantityLiteral matches such a call with a constant, in a schema's JSON.
var quantityLiteral = regexp.MustCompile(`(?:quantity|isQuantity)\(\s*\\?['"]([^'"\\]*)`)

// checkQuantityLiterals refuses a schema whose rules or defaults would have CEL parse a quantity that is out of range.
func (s *schema) checkQuantityLiterals(raw []byte) *field.Error {
	if !s.parsesQuantities {
		return nil
	}
	for _, match := range quantityLiteral.FindAllSubmatch(raw, -1) {
		if literal := string(match[1]); quantities.IsOutOfRange(literal) {
			return field.Invalid(schemaPath, literal, quantities.ErrOutOfRange.Error())
		}
	}
	var invalid *field.Error
	walk(schemaPath, &s.props, func(at *field.Path, props *apiextensionsv1.JSONSchemaProps) bool {
		if props.Default != nil && invalid == nil {
			if errs := quantities.CheckAll(at.Child("default"), Decode(*props.Default)); len(errs) > 0 {
				invalid = errs[0]
			}
		}
		return true
	})
	return invalid
}
