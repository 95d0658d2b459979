module example.com/quotient

go 1.19
