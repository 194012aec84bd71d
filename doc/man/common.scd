
# OPTIONS OF EVERY TOOL

Options may follow operands, and cannot be abbreviated. Results go to standard
output and messages to standard error. Neither depends on the locale, the time
zone or the number of threads.

*--store* _DIR_
	The metadata is below _DIR_, and not in the table: for data that is
	read-only. The default is the variable *MS_STORE*.

*--json*
	Print JSON.

*-q*, *--quiet*
	Say nothing but the result asked for, unless something is wrong.

*-j*, *--jobs* _N_
	Use _N_ threads. The default is one for each CPU that the process may use.

*-h*, *--help*
	Print the options, with examples.

*--version*
	Print the version.
