# Classification of ScanObjectNN's hardest variant (PB-T50-RS), as in the Point-UMAE paper.
like: scanobjectnn-bg
