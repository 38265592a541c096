package levelzero

import (
	"regexp"
	"strconv"
	"strings"

	"vitro/internal/api/levelzero/ze"
)

const profileOption = "-zet-profile-flags"

// cutProfileFlags takes the profile option, which is not the compiler's, out of
// a module's options. A value that is missing or is no hexadecimal number counts as 0.
func cutProfileFlags(options string) (rest string, flags uint32) {
	if !strings.Contains(options, profileOption) {
		return options, 0
	}
	option := regexp.MustCompile(`(?:^|\s)` + profileOption + `\b(?:[\s=]+(?:0[xX])?([^\s-]\S*))?`)
	for _, match := range option.FindAllStringSubmatch(options, -1) {
		if value, err := strconv.ParseUint(match[1], 16, 32); err == nil {
			flags |= uint32(value)
		}
	}
	return option.ReplaceAllString(options, ""), flags
}

// No token follows the struct: a kernel has no registers that it keeps free for a tool.
func kernelGetProfileInfo(k *kernel, p *ze.ProfileProperties) error {
	p.Flags, p.NumTokens = k.module.profileFlags, 0
	return nil
}
