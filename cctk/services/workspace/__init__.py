"""The workspace's folder and database, with its researchers' accounts."""
