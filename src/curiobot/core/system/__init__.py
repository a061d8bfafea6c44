"""What curiobot asks of the operating system and the interpreter."""
