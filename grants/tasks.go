package grants

import "strings"

// Tasks returns the id of every task that a scope grant names.
func (l *Log) Tasks() (ids []string, err error) {
	rows, err := l.index.Rows()
	for _, row := range rows {
		if id, ok := strings.CutPrefix(row.Key, taskKey); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}
