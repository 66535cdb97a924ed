"""What `keepwell up` runs and watches: the database, the queue and the application."""
