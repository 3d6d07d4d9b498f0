from gluecrawl.cli import main

main()
