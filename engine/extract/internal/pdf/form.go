package pdf

import (
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"
)

// field reads the value that a widget shows.
func (d *document) field(ref references.FPDF_ANNOTATION) error {
	own, err := d.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: ref, Key: "V"})
	if err != nil {
		return err
	}
	if own.Value != "" {
		return d.write(own.Value)
	}
	// The value may be a parent's, or a stream, which only the whole form gives.
	if err := d.openForm(); err != nil {
		return err
	}
	got, err := d.FPDFAnnot_GetFormFieldValue(&requests.FPDFAnnot_GetFormFieldValue{FormHandle: d.form, Annotation: ref})
	if err != nil || got.FormFieldValue == "Off" {
		return nil // a widget of no field, or an empty check box
	}
	return d.write(got.FormFieldValue)
}

// openForm gives the callbacks that go-pdfium insists on. Reading calls none.
func (d *document) openForm() error {
	if d.form != "" {
		return nil
	}
	opened, err := d.FPDFDOC_InitFormFillEnvironment(&requests.FPDFDOC_InitFormFillEnvironment{
		Document: d.ref,
		FormFillInfo: structs.FPDF_FORMFILLINFO{
			FFI_Invalidate:         func(references.FPDF_PAGE, float64, float64, float64, float64) {},
			FFI_SetCursor:          func(enums.FXCT) {},
			FFI_SetTimer:           func(int, func(int)) int { return 0 },
			FFI_KillTimer:          func(int) {},
			FFI_GetLocalTime:       func() structs.FPDF_SYSTEMTIME { return structs.FPDF_SYSTEMTIME{} },
			FFI_GetPage:            func(references.FPDF_DOCUMENT, int) *references.FPDF_PAGE { return nil },
			FFI_GetRotation:        func(references.FPDF_PAGE) enums.FPDF_PAGE_ROTATION { return 0 },
			FFI_ExecuteNamedAction: func(string) {},
		},
	})
	if err == nil {
		d.form = opened.FormHandle
	}
	return err
}

func (d *document) closeForm() {
	if d.form != "" {
		d.FPDFDOC_ExitFormFillEnvironment(&requests.FPDFDOC_ExitFormFillEnvironment{FormHandle: d.form})
	}
}
