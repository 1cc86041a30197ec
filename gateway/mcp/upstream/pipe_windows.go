package upstream

import "os"

// writeNow writes nothing, since a write to a full pipe would wait.
func writeNow(*os.File, []byte) int { return 0 }
