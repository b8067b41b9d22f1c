package dates

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseLength reads a length of time as Go writes one, or a whole number of days such as 3d.
func ParseLength(text string) (time.Duration, error) {
	if count, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(count, 10, 16); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}
	length, err := time.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("cannot read the length %.40q: write such as 90m, 2h or 3d", text)
	}
	return length, nil
}
