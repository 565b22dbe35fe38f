package gotemplate

import (
	"bytes"
	"reflect"
)

// execution is one run of a template. It is the template's writer, and implements its hooks.
type execution struct {
	budget *Budget
	// masked is whether the punctuation in a tenant's strings is masked. See checkShape.
	masked bool
	// keepsHarmlessKeys leaves those keys of a tenant's maps unmasked, so that they keep their order.
	keepsHarmlessKeys bool
	output            []byte
}

func (e *execution) Write(text []byte) (int, error) {
	if len(e.output)+len(text) > maxOutputBytes {
		return 0, e.budget.fail(errTooMuchOutput)
	}
	e.output = append(e.output, text...)
	return len(text), e.budget.Spend(costOfOutputByte * len(text))
}

func (e *execution) step(cost int) (string, error) { return "", e.budget.Spend(cost) }

func (e *execution) measure(value any) (any, error) {
	_, err := e.budget.spendOn(value)
	return value, err
}

func (e *execution) compare(value any) (any, error) {
	if text, isText := value.(string); isText && e.masked {
		value = unmask(text)
	}
	return e.measure(value)
}

func (e *execution) print(value any) (any, error) {
	// An empty string has nothing to mask, but it turns image:{{ .tag }} into a key.
	followsIndicator := bytes.HasSuffix(e.output, []byte(":")) || bytes.HasSuffix(e.output, []byte("-"))
	if e.masked && followsIndicator && value == "" {
		value = string(maskedEmpty)
	}
	return e.measure(value)
}

// bind returns a function of the same type that counts its work. It reports an error by a panic, which text/template
// turns back into an error.
func (e *execution) bind(f function) any {
	implementation := reflect.ValueOf(f.implementation)
	return reflect.MakeFunc(implementation.Type(), func(in []reflect.Value) []reflect.Value {
		out, err := e.call(f, implementation, in)
		if err != nil {
			panic(err)
		}
		return out
	}).Interface()
}

func (e *execution) call(f function, implementation reflect.Value, in []reflect.Value) ([]reflect.Value, error) {
	if last := len(in) - 1; implementation.Type().IsVariadic() {
		rest := in[last]
		in = in[:last:last]
		for i := range rest.Len() {
			in = append(in, rest.Index(i))
		}
	}
	// A function that looks into text gets the real text, so that both runs take the same branches.
	remask := e.masked && f.decodes
	arguments := arguments{values: make([]any, len(in))}
	for i := range in {
		size, err := e.budget.spendOn(in[i].Interface())
		if err != nil {
			return nil, err
		}
		if e.masked && f.readsText {
			in[i] = mapStrings(in[i], func(text string) string {
				plain := unmask(text)
				remask = remask || plain != text
				return plain
			})
		}
		arguments.values[i] = in[i].Interface()
		arguments.bytes += float64(size)
	}
	if f.check != nil {
		if err := f.check(e.budget, arguments); err != nil {
			return nil, err
		}
	}

	out := implementation.Call(in)
	if _, err := e.budget.spendOn(out[0].Interface()); err != nil {
		return nil, err
	}
	if remask {
		out[0] = mapStrings(out[0], mask)
	}
	return out, nil
}

// mapStrings returns a deep copy of the same type, with every string and key converted.
func mapStrings(value reflect.Value, convert func(string) string) reflect.Value {
	out := reflect.New(value.Type()).Elem()
	switch kind := value.Kind(); {
	case kind == reflect.String:
		out.SetString(convert(value.String()))
	case kind == reflect.Interface && !value.IsNil():
		out.Set(mapStrings(value.Elem(), convert))
	case kind == reflect.Slice && !value.IsNil():
		out.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			out.Index(i).Set(mapStrings(value.Index(i), convert))
		}
	case kind == reflect.Map && !value.IsNil():
		out.Set(reflect.MakeMap(value.Type()))
		for key, item := range value.Seq2() {
			out.SetMapIndex(mapStrings(key, convert), mapStrings(item, convert))
		}
	default:
		out.Set(value)
	}
	return out
}
