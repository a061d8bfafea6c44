from curiobot.cli import main

main()
