scripts += ['cli/test_rough_edges', 'cli/test_command', 'cli/test_verdicts']
unsanitised_scripts += ['cli/test_help_examples', 'cli/test_regress', 'cli/test_scripts']
