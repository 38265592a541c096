package spirv

// Constants holds the values that replace the defaults of specialisation
// constants, by SpecId, as little-endian bytes. A boolean is true unless zero.
type Constants map[uint32][]byte

// ConstantSizes returns the bytes in each specialisation constant of a module,
// by SpecId; a boolean has one. Its errors wrap ErrInvalid.
func ConstantSizes(code []byte) (map[uint32]int, error) {
	w, err := decode(code)
	if err != nil {
		return nil, err
	}
	sizes, typeSizes, specIDs := map[uint32]int{}, map[uint32]int{}, map[uint32]uint32{}
	for in := range w.from(headerWords) {
		switch x := in.operands; in.name {
		case "Decorate":
			if len(x) == 3 && x[1] == 1 {
				specIDs[x[0]] = x[2]
			}
		case "TypeInt", "TypeFloat":
			if len(x) >= 2 {
				typeSizes[x[0]] = (int(min(x[1], 64)) + 7) / 8
			}
		case "SpecConstant", "SpecConstantTrue", "SpecConstantFalse":
			if len(x) < 2 {
				continue
			}
			if specID, ok := specIDs[x[1]]; ok {
				sizes[specID] = max(typeSizes[x[0]], 1)
			}
		}
	}
	return sizes, nil
}
