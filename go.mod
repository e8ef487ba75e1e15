module continuous-refactoring

go 1.25
