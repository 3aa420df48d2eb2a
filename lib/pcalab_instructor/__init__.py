"""The `pcalab` command: build, collect, grade, report and export."""
