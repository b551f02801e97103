"""What pages are to each other: copies, link importance, anchors and key terms. No I/O."""
