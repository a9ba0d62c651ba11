# The same on ScanObjectNN without background (OBJ-ONLY).
like: scanobjectnn-bg
