"""Reading a web page: its main text, title, date and Markdown."""
