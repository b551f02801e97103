"""Crawler traps, told by what they yield: each site's URLs that bring nothing new are left.

`detector` puts together three rules, each in its own module: `parameters` that make no difference,
a `series` of pages that repeat each other, and `combinations` of filters.
"""
