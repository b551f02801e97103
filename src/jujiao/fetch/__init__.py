"""HTTP: one request at a time, robots.txt, the pace of a site and the address guard."""
