"""Algorithms that relate pages to each other: duplicates, link analysis, anchors and key terms.

Nothing here reads the store or the network.
"""
