from evomata.cli import main

main()
