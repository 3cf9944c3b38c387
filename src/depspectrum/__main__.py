from depspectrum.cli import main

main()
