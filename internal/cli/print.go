package cli

import (
	"fmt"

	"continuous-refactoring/internal/disk"
	"continuous-refactoring/internal/text"
)

// print shows a result as text, or as JSON if that was asked for.
func (in *invocation) print(result fmt.Stringer) error {
	if in.json {
		return in.printJSON(result)
	}
	in.say(in.Stdout, "%s", result)
	return nil
}

// printRows shows one line for each row, or a JSON array.
func printRows[Row fmt.Stringer](in *invocation, rows []Row) error {
	if in.json {
		return in.printJSON(append([]Row{}, rows...))
	}
	for _, row := range rows {
		in.say(in.Stdout, "%s", row)
	}
	return nil
}

func (in *invocation) printJSON(value any) error {
	data, err := disk.Encode(value)
	if err != nil {
		return err
	}
	in.Stdout.WriteString(text.JSONForLog(in.masker.Mask(string(data))))
	return nil
}
