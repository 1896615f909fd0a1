package install

import "io/fs"

// canStandIn is true because a new file inherits its folder's access rules.
func canStandIn(string, fs.FileInfo) bool { return true }
