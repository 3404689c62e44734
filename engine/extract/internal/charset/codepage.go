package charset

import "strconv"

// UTF16 is the code page of little-endian UTF-16.
const UTF16 = 1200

// OfCodePage returns the label of a Windows code page, or none for 0.
func OfCodePage(page int) string {
	switch page {
	case 0:
		return ""
	case 866:
		return "ibm866"
	case 932:
		return "shift_jis"
	case 936, 54936:
		return "gb18030"
	case 949, 51949:
		return "euc-kr"
	case 950:
		return "big5"
	case UTF16:
		return "utf-16le"
	case 10000:
		return "macintosh"
	case 20127:
		return "us-ascii"
	case 20866:
		return "koi8-r"
	case 50220, 50221, 50222:
		return "iso-2022-jp"
	case 51932:
		return "euc-jp"
	case 65001:
		return "utf-8"
	}
	if 28591 <= page && page <= 28606 {
		return "iso-8859-" + strconv.Itoa(page-28590)
	}
	return "windows-" + strconv.Itoa(page)
}
