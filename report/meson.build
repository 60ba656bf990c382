# The script that draws the report.
