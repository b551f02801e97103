"""The URLs that are known, which of them wait to be fetched, and who may fetch them."""
