"""What the dock and the dialogs are built from: forms, tables, plots, messages and tasks."""
