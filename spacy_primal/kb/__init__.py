"""The KB file: `schema.sql` documents it, `writer` makes one and `store` reads one."""
