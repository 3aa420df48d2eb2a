"""From a student's cells to a result. docs/grading.md describes the processes involved."""
