"""Results for people: tables, figures, pages and the teacher's view."""
