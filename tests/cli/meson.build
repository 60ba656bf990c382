scripts += ['cli/test_rough_edges', 'cli/test_command']
unsanitised_scripts += ['cli/test_regress', 'cli/test_scripts']
