"""What people read: terminal tables, charts, HTML, Markdown, JUnit and replays."""
