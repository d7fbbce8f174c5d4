from simtiles.cli import main

main()
