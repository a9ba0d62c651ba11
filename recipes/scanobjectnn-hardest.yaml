# The same on the hardest variant of ScanObjectNN (PB-T50-RS).
like: scanobjectnn-bg
