package cache

// Remember saves a process on a question whose answer never changes. The file at
// path keeps the answer to the last question.
func Remember(path, question string, ask func() (string, error)) (string, error) {
	if answer, ok := Load(path, question); ok {
		return answer, nil
	}
	answer, err := ask()
	if err == nil {
		_ = Store(path, question, answer) // it can be asked again
	}
	return answer, err
}
