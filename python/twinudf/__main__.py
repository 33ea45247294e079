from twinudf.commands.cli import main

main()
