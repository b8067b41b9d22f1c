package catalog

import "regexp"

// volume finds a block device that holds no system, where file systems name theirs: "XFS (dm-7)", "BTRFS info (device sdb state EA)".
// Linux numbers mapped devices as they are made, so the system's come first, and a boot disk has partitions unless it is a guest's first.
var volume = regexp.MustCompile(`^[^(]*\((device )?((loop|nbd|rbd)\w+|dm-([3-9]|\d\d+)|(sd|vd|xvd)([b-z]|[a-z]{2,})|nvme\d+n\d+)[) ]`)
