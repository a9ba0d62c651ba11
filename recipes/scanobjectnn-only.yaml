# Classification of ScanObjectNN without background (OBJ-ONLY), as in the Point-UMAE paper.
like: scanobjectnn-bg
