"""`python -m frontier_lp`, for where pip's scripts are not on the path."""

from frontier_lp.cli.main import main

if __name__ == "__main__":
    main()
