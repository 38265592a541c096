module vitro

go 1.26
