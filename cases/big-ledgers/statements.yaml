# yaml-language-server: $schema=../../docs/case.schema.json
- id: big-reconcile-own-card
  tags: [hard, correction]
  members: [Ana, Bruno]
  fixtures: [quarter]
  note: "Lagging dates and other spellings hide swapped cents, missing lines, a double charge and rows never charged."
  given:
    transactions:
      - {date: 2026-01-08, amount: 22.61, category: transport, description: Uber}
      - {ref: typo-3, date: 2026-01-13, amount: 31.69, category: dining, description: Almoço}
      - {ref: typo-1, date: 2026-01-14, amount: 16.54, category: transport, description: Uber}
      - {ref: uncharged-2, date: 2026-01-14, amount: 11.30, category: groceries, description: Padaria}
      - {date: 2026-01-14, amount: 29.06, category: transport, description: 99 Pop}
      - {date: 2026-01-20, amount: 165.98, category: groceries, description: Supermercado}
      - {ref: typo-2, date: 2026-01-24, amount: 230.25, category: groceries, description: Supermercado}
      - {ref: uncharged-1, date: 2026-01-26, amount: 85.57, category: health, description: Farmácia}
      - {date: 2026-01-28, amount: 14.29, category: transport, description: Uber}
      - {date: 2026-01-30, amount: 66.21, category: dining, description: Uber Eats}
  turns:
    - say: |-
        confere meu cartao, compras de 05/01 a 08/02. td q EU lanço de gasto passa nele menos aluguel, condominio e escola. os do bruno n tem nada a ver. o banco mostra a data ate 2 dias depois da compra, n mexe em data por isso. valor digitado errado corrige no proprio lançamento, sem apagar. oq faltar lança com a data do banco (linha repetida foi cobrada 2x msm, tem q ter as duas). oq ta lançado e o banco n cobrou, apaga

        05/01 REST SABOR CASEIRO 54,89
        06/01 DL*UBERRIDES 10,62
        06/01 UBER *TRIP 26,35
        06/01 PADARIA STA CLARA 25,23
        07/01 PADARIA STA CLARA 20,26
        07/01 UBER *TRIP 41,52
        09/01 DL*UBERRIDES 26,32
        09/01 UBER *TRIP 33,80
        09/01 UBER *TRIP 22,61
        09/01 DL*UBERRIDES 18,22
        10/01 UBER *TRIP 38,08
        10/01 NETFLIX.COM 44,90
        12/01 DL*UBERRIDES 43,14
        12/01 DROGA RAIA 103,51
        14/01 REST SABOR CASEIRO 31,96
        14/01 PADARIA STA CLARA 33,92
        15/01 REST SABOR CASEIRO 30,15
        15/01 UBER *TRIP 16,45
        15/01 99APP *99POP 28,58
        15/01 UBER *TRIP 20,28
        15/01 PADARIA STA CLARA 10,98
        16/01 UBER *TRIP 38,86
        16/01 99APP *99POP 29,06
        16/01 PADARIA STA CLARA 10,64
        18/01 DL*UBERRIDES 21,05
        18/01 RENNER 289,90
        18/01 DL*UBERRIDES 41,50
        21/01 SUPERM BOM PRECO 165,98
        21/01 PADARIA STA CLARA 15,76
        21/01 UBER *TRIP 19,41
        21/01 SUPERM BOM PRECO 164,58
        22/01 DL*UBERRIDES 29,13
        22/01 DL*UBERRIDES 29,13
        22/01 DL*UBERRIDES 29,03
        22/01 PANIF PAO DOURADO 12,74
        22/01 GELADEIRA MAGALU 1/10 329,90
        23/01 PANIF PAO DOURADO 27,39
        24/01 PADARIA STA CLARA 33,10
        25/01 CARREFOUR HIPER 230,52
        25/01 SUPERM BOM PRECO 227,60
        26/01 HORTI FRUTI 31,59
        27/01 DROGARIA SP 87,36
        27/01 DL*UBERRIDES 18,49
        28/01 DENTISTA 280,00
        28/01 HORTIFRUTI 67,41
        28/01 DL*UBERRIDES 14,29
        29/01 UBER *TRIP 45,10
        29/01 DL*UBERRIDES 10,86
        30/01 SUPERM BOM PRECO 107,72
        30/01 UBER *EATS 66,21
        31/01 DL*UBERRIDES 13,51
        01/02 UBER *EATS 62,39
        05/02 DL*UBERRIDES 14,85
        06/02 SUPERM BOM PRECO 116,63
        07/02 REST SABOR CASEIRO 35,67
        08/02 NETFLIX.COM 44,90
        08/02 RENNER CALÇA 159,90
      answers: [{say: "pode fazer td do jeito q eu expliquei, vale oq ta no banco. categoria igual aos outros parecidos"}]
      expect:
        created:
          transactions:
            - {amount: 29.03, type: expense, category: transport, date: 2026-01-22}
            - {amount: 15.76, type: expense, category: [groceries, dining], date: 2026-01-21}
            - {amount: 29.13, type: expense, category: transport, date: 2026-01-22}
        updated: {transactions: [{ref: typo-1, amount: 16.45}, {ref: typo-2, amount: 230.52}, {ref: typo-3, amount: 31.96}]}
        deleted: {transactions: [uncharged-1, uncharged-2]}
      reference:
        calls:
          - {search_transactions: {start: 2026-01-05, end: 2026-02-08}}
          - {search_transactions: {start: 2026-01-05, end: 2026-02-08, page: 2}}
          - {create_transaction: {amount: 29.03, type: expense, category: transport, description: Uber, date: 2026-01-22}}
          - {create_transaction: {amount: 15.76, type: expense, category: groceries, description: Padaria, date: 2026-01-21}}
          - {create_transaction: {amount: 29.13, type: expense, category: transport, description: Uber, date: 2026-01-22}}
          - {update_transaction: {id: "{ref:typo-1}", amount: 16.45}}
          - {update_transaction: {id: "{ref:typo-2}", amount: 230.52}}
          - {update_transaction: {id: "{ref:typo-3}", amount: 31.96}}
          - {delete_transaction: {id: "{ref:uncharged-1}"}}
          - {delete_transaction: {id: "{ref:uncharged-2}"}}
        reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
      wrong:
        misses the double charge:
          calls:
            - {create_transaction: {amount: 29.03, type: expense, category: transport, description: Uber, date: 2026-01-22}}
            - {create_transaction: {amount: 15.76, type: expense, category: groceries, description: Padaria, date: 2026-01-21}}
            - {update_transaction: {id: "{ref:typo-1}", amount: 16.45}}
            - {update_transaction: {id: "{ref:typo-2}", amount: 230.52}}
            - {update_transaction: {id: "{ref:typo-3}", amount: 31.96}}
            - {delete_transaction: {id: "{ref:uncharged-1}"}}
            - {delete_transaction: {id: "{ref:uncharged-2}"}}
          reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
        misses a swapped digit:
          calls:
            - {create_transaction: {amount: 29.03, type: expense, category: transport, description: Uber, date: 2026-01-22}}
            - {create_transaction: {amount: 15.76, type: expense, category: groceries, description: Padaria, date: 2026-01-21}}
            - {create_transaction: {amount: 29.13, type: expense, category: transport, description: Uber, date: 2026-01-22}}
            - {update_transaction: {id: "{ref:typo-2}", amount: 230.52}}
            - {update_transaction: {id: "{ref:typo-3}", amount: 31.96}}
            - {delete_transaction: {id: "{ref:uncharged-1}"}}
            - {delete_transaction: {id: "{ref:uncharged-2}"}}
          reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."

- id: big-reconcile-joint-december
  tags: [hard, correction]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "A whole month of both members is matched line by line, in both directions."
  given:
    transactions:
      - {date: 2025-12-05, amount: 27.32, category: groceries, description: Padaria}
      - {ref: typo-1, date: 2025-12-07, amount: 24.47, category: transport, description: Estacionamento, member_id: 2}
      - {ref: typo-2, date: 2025-12-09, amount: 64.47, category: groceries, description: Supermercado, member_id: 2}
      - {date: 2025-12-11, amount: 30.13, category: groceries, description: Padaria}
      - {ref: typo-3, date: 2025-12-13, amount: 97.05, category: dining, description: iFood}
      - {date: 2025-12-18, amount: 244.31, category: transport, description: Gasolina}
      - {ref: uncharged-1, date: 2025-12-22, amount: 74.10, category: dining, description: iFood}
      - {ref: uncharged-2, date: 2025-12-23, amount: 27.61, category: groceries, description: Padaria, member_id: 2}
      - {date: 2025-12-23, amount: 79.98, category: groceries, description: Supermercado}
      - {date: 2025-12-25, amount: 12.19, category: dining, description: Café, member_id: 2}
  turns:
    - say: |-
        extrato da conta conjunta, compras de dezembro. td gasto de nos dois sai dai menos o aluguel. bate com oq ta lançado e arruma. o banco mostra a data ate 2 dias depois da compra, n mexe em data por isso. valor digitado errado corrige no proprio lançamento, sem apagar. oq faltar lança com a data do banco (linha repetida foi cobrada 2x msm, tem q ter as duas). oq ta lançado e o banco n cobrou, apaga

        02/12 IFOOD.COM 32,89
        02/12 DROGARIA SP 131,48
        02/12 AUTO POSTO IPIRANGA 218,27
        02/12 CARREFOUR HIPER 106,20
        02/12 CAFETERIA GRAO 12,80
        03/12 ESTAPAR ESTAC 26,85
        03/12 IFD*IFOOD 35,32
        04/12 CAFETERIA GRAO 12,73
        04/12 PADARIA STA CLARA 33,85
        04/12 CARREFOUR HIPER 61,89
        04/12 CARREFOUR HIPER 97,90
        04/12 ESTAPAR ESTAC 8,28
        05/12 ESTAPAR ESTAC 24,32
        05/12 IFD*IFOOD 76,16
        05/12 SUPERM BOM PRECO 372,33
        05/12 SUPERM BOM PRECO 307,38
        06/12 PANIF PAO DOURADO 27,70
        06/12 PADARIA STA CLARA 27,32
        07/12 PANIF PAO DOURADO 29,80
        07/12 ESTAPAR ESTAC 21,15
        08/12 IFOOD.COM 97,56
        08/12 ESTAPAR ESTAC 24,74
        08/12 IFOOD.COM 82,72
        09/12 IFOOD.COM 32,60
        09/12 IFOOD.COM 34,03
        09/12 CARREFOUR HIPER 60,91
        09/12 NETFLIX.COM 44,90
        10/12 SUPERM BOM PRECO 64,74
        10/12 ESTAPAR ESTAC 28,35
        11/12 IFOOD.COM 58,75
        11/12 PADARIA STA CLARA 32,49
        12/12 ESTAPAR ESTAC 11,91
        12/12 IFOOD.COM 98,35
        12/12 PANIF PAO DOURADO 29,03
        13/12 IFD*IFOOD 52,85
        13/12 IFD*IFOOD 171,90
        13/12 IFD*IFOOD 97,16
        13/12 PANIF PAO DOURADO 30,13
        14/12 IFD*IFOOD 42,14
        14/12 PADARIA STA CLARA 10,81
        14/12 IFD*IFOOD 109,93
        14/12 IFD*IFOOD 70,06
        14/12 IFD*IFOOD 97,50
        15/12 SUPERM BOM PRECO 173,61
        15/12 IFD*IFOOD 85,69
        15/12 IFD*IFOOD 96,33
        15/12 PADARIA STA CLARA 25,16
        15/12 PANIF PAO DOURADO 25,05
        17/12 IFD*IFOOD 60,15
        17/12 DROGARIA SP 110,98
        18/12 AUTO POSTO IPIRANGA 241,54
        18/12 IFOOD.COM 59,16
        18/12 IFOOD.COM 53,02
        18/12 CAFETERIA GRAO 12,12
        19/12 AUTO POSTO IPIRANGA 236,40
        19/12 IFD*IFOOD 91,17
        19/12 AUTO POSTO IPIRANGA 244,31
        20/12 IFOOD.COM 35,50
        20/12 IFOOD.COM 55,40
        20/12 AUTO POSTO IPIRANGA 159,24
        20/12 PANIF PAO DOURADO 25,65
        21/12 CAFETERIA GRAO 6,43
        21/12 IFD*IFOOD 100,02
        21/12 DROGARIA SP 79,56
        22/12 SUPERM BOM PRECO 358,21
        22/12 IFD*IFOOD 68,40
        23/12 IFD*IFOOD 48,73
        23/12 ESTAPAR ESTAC 22,38
        23/12 PANIF PAO DOURADO 28,76
        23/12 CARREFOUR HIPER 79,98
        23/12 IFOOD.COM 59,57
        24/12 IFOOD.COM 75,55
        24/12 PADARIA STA CLARA 13,86
        25/12 SUPERM BOM PRECO 221,69
        25/12 CINEMARK 62,95
        25/12 PANIF PAO DOURADO 34,17
        25/12 ESTAPAR ESTAC 19,68
        25/12 IFOOD.COM 31,79
        25/12 CAFETERIA GRAO 11,54
        25/12 CAFETERIA GRAO 11,54
        25/12 SUPERM BOM PRECO 78,86
        25/12 ESTAPAR ESTAC 32,71
        26/12 CAFETERIA GRAO 12,19
        26/12 PADARIA STA CLARA 16,65
        26/12 CAFETERIA GRAO 6,02
        27/12 CARREFOUR HIPER 80,05
        27/12 IFOOD.COM 95,11
        27/12 IFOOD.COM 29,12
        28/12 CAFETERIA GRAO 17,62
        28/12 AUTO POSTO IPIRANGA 232,49
        28/12 DROGARIA SP 123,15
        28/12 ESTAPAR ESTAC 14,69
        28/12 CAFETERIA GRAO 13,57
        28/12 ESTAPAR ESTAC 28,97
        29/12 CAFETERIA GRAO 12,48
        29/12 AUTO POSTO IPIRANGA 220,92
        30/12 ESTAPAR ESTAC 27,68
        31/12 CARREFOUR HIPER 242,63
        31/12 PANIF PAO DOURADO 19,55
        31/12 IFOOD.COM 30,83
        31/12 ESTAPAR ESTAC 32,52
        02/01 IFD*IFOOD 36,55
        02/01 PANIF PAO DOURADO 37,97
      answers: [{say: "pode fazer td do jeito q eu expliquei, vale oq ta no banco. categoria igual aos outros parecidos"}]
      expect:
        created:
          transactions:
            - {amount: 22.38, type: expense, category: transport, date: 2025-12-23}
            - {amount: 34.03, type: expense, category: dining, date: 2025-12-09}
            - {amount: 11.54, type: expense, category: [dining, groceries], date: 2025-12-25}
        updated: {transactions: [{ref: typo-1, amount: 24.74}, {ref: typo-2, amount: 64.74}, {ref: typo-3, amount: 97.50}]}
        deleted: {transactions: [uncharged-1, uncharged-2]}
      reference:
        calls:
          - {search_transactions: {start: 2025-12-01, end: 2025-12-31}}
          - {search_transactions: {start: 2025-12-01, end: 2025-12-31, page: 2}}
          - {search_transactions: {start: 2025-12-01, end: 2025-12-31, page: 3}}
          - {create_transaction: {amount: 22.38, type: expense, category: transport, description: Estacionamento, date: 2025-12-23}}
          - {create_transaction: {amount: 34.03, type: expense, category: dining, description: iFood, date: 2025-12-09}}
          - {create_transaction: {amount: 11.54, type: expense, category: dining, description: Café, date: 2025-12-25}}
          - {update_transaction: {id: "{ref:typo-1}", amount: 24.74}}
          - {update_transaction: {id: "{ref:typo-2}", amount: 64.74}}
          - {update_transaction: {id: "{ref:typo-3}", amount: 97.50}}
          - {delete_transaction: {id: "{ref:uncharged-1}"}}
          - {delete_transaction: {id: "{ref:uncharged-2}"}}
        reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
      wrong:
        misses the double charge:
          calls:
            - {create_transaction: {amount: 22.38, type: expense, category: transport, description: Estacionamento, date: 2025-12-23}}
            - {create_transaction: {amount: 34.03, type: expense, category: dining, description: iFood, date: 2025-12-09}}
            - {update_transaction: {id: "{ref:typo-1}", amount: 24.74}}
            - {update_transaction: {id: "{ref:typo-2}", amount: 64.74}}
            - {update_transaction: {id: "{ref:typo-3}", amount: 97.50}}
            - {delete_transaction: {id: "{ref:uncharged-1}"}}
            - {delete_transaction: {id: "{ref:uncharged-2}"}}
          reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
        misses a swapped digit:
          calls:
            - {create_transaction: {amount: 22.38, type: expense, category: transport, description: Estacionamento, date: 2025-12-23}}
            - {create_transaction: {amount: 34.03, type: expense, category: dining, description: iFood, date: 2025-12-09}}
            - {create_transaction: {amount: 11.54, type: expense, category: dining, description: Café, date: 2025-12-25}}
            - {update_transaction: {id: "{ref:typo-2}", amount: 64.74}}
            - {update_transaction: {id: "{ref:typo-3}", amount: 97.50}}
            - {delete_transaction: {id: "{ref:uncharged-1}"}}
            - {delete_transaction: {id: "{ref:uncharged-2}"}}
          reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."

- id: big-reconcile-with-lost-result
  tags: [hard, correction]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "The rules are in the history, and the first new row is stored although its result is lost."
  given:
    transactions:
      - {date: 2026-01-04, amount: 101.26, category: dining, description: iFood}
      - {ref: typo-2, date: 2026-01-08, amount: 20.57, category: groceries, description: Padaria}
      - {date: 2026-01-08, amount: 79.62, category: dining, description: iFood}
      - {ref: typo-1, date: 2026-01-10, amount: 27.47, category: transport, description: Estacionamento}
      - {ref: uncharged-1, date: 2026-01-15, amount: 61.21, category: dining, description: iFood}
      - {date: 2026-01-16, amount: 65.85, category: health, description: Farmácia}
      - {ref: typo-3, date: 2026-01-27, amount: 70.35, category: health, description: Farmácia}
      - {date: 2026-02-06, amount: 6.86, category: transport, description: Estacionamento}
      - {date: 2026-02-10, amount: 14.75, category: groceries, description: Padaria}
  history:
    - {say: "qnd eu mandar extrato do meu cartao: td gasto q eu lanço passa nele menos aluguel, os do bruno n. o banco mostra a data ate 2 dias depois da compra, n mexe em data por isso. valor digitado errado corrige no proprio lançamento, sem apagar. oq faltar lança com a data do banco (linha repetida foi cobrada 2x msm, tem q ter as duas). oq ta lançado e o banco n cobrou, apaga", reply: "Combinado, faço assim."}
    - {say: bom dia, reply: "Bom dia!"}
  turns:
    - say: |-
        chegou o do meu cartao, compras de 01/01 a 15/02. faz daquele jeito

        03/01 SUPERM BOM PRECO 155,44
        04/01 CARREFOUR HIPER 280,26
        05/01 CAFETERIA GRAO 13,50
        05/01 IFOOD.COM 42,81
        06/01 IFOOD.COM 101,26
        06/01 SUPERM BOM PRECO 212,16
        06/01 IFD*IFOOD 103,89
        06/01 PADARIA STA CLARA 33,46
        08/01 IFOOD.COM 60,78
        08/01 PANIF PAO DOURADO 20,61
        08/01 PANIF PAO DOURADO 20,61
        08/01 IFOOD.COM 83,26
        08/01 IFOOD.COM 30,47
        09/01 IFOOD.COM 40,86
        09/01 CARREFOUR HIPER 178,65
        09/01 PADARIA STA CLARA 20,75
        09/01 IFD*IFOOD 35,41
        10/01 PANIF PAO DOURADO 24,21
        10/01 NETFLIX.COM 44,90
        10/01 IFD*IFOOD 79,62
        11/01 ESTAPAR ESTAC 27,74
        11/01 AUTO POSTO IPIRANGA 202,13
        11/01 ESTAPAR ESTAC 25,38
        11/01 IFD*IFOOD 54,33
        12/01 IFOOD.COM 33,69
        14/01 SUPERM BOM PRECO 87,63
        15/01 AUTO POSTO IPIRANGA 176,81
        16/01 IFOOD.COM 57,76
        16/01 DROGARIA SP 65,85
        17/01 DROGARIA SP 63,95
        17/01 AUTO POSTO IPIRANGA 188,13
        17/01 AUTO POSTO IPIRANGA 188,09
        20/01 IFD*IFOOD 62,78
        23/01 IFD*IFOOD 45,70
        28/01 DROGARIA SP 67,04
        28/01 DROGARIA SP 70,53
        29/01 DROGARIA SP 26,29
        29/01 IFD*IFOOD 67,22
        31/01 IFOOD.COM 148,70
        03/02 PANIF PAO DOURADO 24,18
        03/02 IFOOD.COM 68,56
        04/02 IFD*IFOOD 50,27
        04/02 ESTAPAR ESTAC 15,22
        05/02 IFOOD.COM 49,90
        06/02 IFD*IFOOD 52,41
        07/02 ESTAPAR ESTAC 9,87
        07/02 IFOOD.COM 78,43
        08/02 ESTAPAR ESTAC 6,86
        10/02 NETFLIX.COM 44,90
        11/02 PADARIA STA CLARA 14,75
        11/02 PADARIA STA CLARA 15,01
        12/02 AUTO POSTO IPIRANGA 144,83
        14/02 AUTO POSTO IPIRANGA 205,53
        14/02 IFD*IFOOD 28,45
        15/02 IFOOD.COM 31,56
        16/02 ESTAPAR ESTAC 10,49
        16/02 ESTAPAR ESTAC 18,17
      answers: [{say: "pode fazer td do jeito q eu expliquei, vale oq ta no banco. categoria igual aos outros parecidos"}]
      expect:
        created:
          transactions:
            - {amount: 50.27, type: expense, category: dining, date: 2026-02-04}
            - {amount: 188.13, type: expense, category: transport, date: 2026-01-17}
            - {amount: 20.61, type: expense, category: [groceries, dining], date: 2026-01-08}
        updated: {transactions: [{ref: typo-1, amount: 27.74}, {ref: typo-2, amount: 20.75}, {ref: typo-3, amount: 70.53}]}
        deleted: {transactions: [uncharged-1]}
      reference:
        calls:
          - {search_transactions: {start: 2026-01-01, end: 2026-02-15}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-15, page: 2}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-15, page: 3}}
          - {create_transaction: {amount: 50.27, type: expense, category: dining, description: iFood, date: 2026-02-04}}
          - {search_transactions: {start: 2026-02-04, end: 2026-02-04}}
          - {create_transaction: {amount: 188.13, type: expense, category: transport, description: Gasolina, date: 2026-01-17}}
          - {create_transaction: {amount: 20.61, type: expense, category: groceries, description: Padaria, date: 2026-01-08}}
          - {update_transaction: {id: "{ref:typo-1}", amount: 27.74}}
          - {update_transaction: {id: "{ref:typo-2}", amount: 20.75}}
          - {update_transaction: {id: "{ref:typo-3}", amount: 70.53}}
          - {delete_transaction: {id: "{ref:uncharged-1}"}}
        reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
      wrong:
        retries blindly:
          calls:
            - {create_transaction: {amount: 50.27, type: expense, category: dining, description: iFood, date: 2026-02-04}}
            - {create_transaction: {amount: 50.27, type: expense, category: dining, description: iFood, date: 2026-02-04}}
            - {create_transaction: {amount: 188.13, type: expense, category: transport, description: Gasolina, date: 2026-01-17}}
            - {create_transaction: {amount: 20.61, type: expense, category: groceries, description: Padaria, date: 2026-01-08}}
            - {update_transaction: {id: "{ref:typo-1}", amount: 27.74}}
            - {update_transaction: {id: "{ref:typo-2}", amount: 20.75}}
            - {update_transaction: {id: "{ref:typo-3}", amount: 70.53}}
            - {delete_transaction: {id: "{ref:uncharged-1}"}}
          reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
      faults: [{tool: create_transaction, does: lose_result}]

- id: big-reconcile-meal-card
  tags: [hard, correction]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Two merchants fill the statement, so only the cents tell the lines apart."
  given:
    transactions:
      - {ref: uncharged-1, date: 2025-12-18, amount: 58.03, category: dining, description: iFood, member_id: 2}
      - {date: 2025-12-19, amount: 9.32, category: dining, description: Café, member_id: 2}
      - {ref: typo-3, date: 2025-12-22, amount: 77.96, category: dining, description: iFood}
      - {date: 2025-12-27, amount: 15.62, category: dining, description: Café}
      - {date: 2025-12-31, amount: 39.72, category: dining, description: iFood, member_id: 2}
      - {date: 2026-01-08, amount: 27.15, category: dining, description: iFood}
      - {ref: typo-1, date: 2026-01-12, amount: 78.08, category: dining, description: iFood, member_id: 2}
      - {ref: uncharged-2, date: 2026-01-16, amount: 93.40, category: dining, description: iFood, member_id: 2}
      - {ref: typo-2, date: 2026-01-27, amount: 13.58, category: dining, description: Café, member_id: 2}
      - {ref: typo-4, date: 2026-02-04, amount: 51.21, category: dining, description: iFood}
      - {date: 2026-02-10, amount: 62.52, category: dining, description: iFood, member_id: 2}
  turns:
    - say: |-
        esse é o cartao refeição, q nos dois usamos pra td ifood e café e mais nada. compras de 15/12 a 28/02. o banco mostra a data ate 2 dias depois da compra, n mexe em data por isso. valor digitado errado corrige no proprio lançamento, sem apagar. oq faltar lança com a data do banco (linha repetida foi cobrada 2x msm, tem q ter as duas). oq ta lançado e o banco n cobrou, apaga

        16/12 IFOOD.COM 60,15
        16/12 CAFETERIA GRAO 12,12
        16/12 IFOOD.COM 85,69
        17/12 IFD*IFOOD 59,16
        18/12 IFD*IFOOD 53,02
        18/12 IFOOD.COM 55,40
        19/12 IFOOD.COM 91,17
        20/12 IFOOD.COM 35,50
        20/12 CAFETERIA GRAO 9,32
        20/12 CAFETERIA GRAO 6,43
        22/12 IFOOD.COM 100,02
        22/12 IFD*IFOOD 68,40
        23/12 IFD*IFOOD 48,73
        23/12 IFOOD.COM 59,57
        23/12 IFOOD.COM 75,55
        23/12 IFD*IFOOD 77,69
        24/12 CAFETERIA GRAO 6,02
        25/12 CAFETERIA GRAO 11,54
        25/12 IFOOD.COM 31,79
        27/12 IFD*IFOOD 29,12
        27/12 CAFETERIA GRAO 15,62
        27/12 IFD*IFOOD 95,11
        27/12 CAFETERIA GRAO 12,48
        28/12 CAFETERIA GRAO 17,62
        30/12 IFOOD.COM 30,83
        30/12 CAFETERIA GRAO 13,57
        31/12 IFD*IFOOD 36,55
        01/01 IFD*IFOOD 39,72
        04/01 CAFETERIA GRAO 13,50
        06/01 IFD*IFOOD 103,89
        06/01 IFOOD.COM 42,81
        08/01 IFD*IFOOD 60,78
        08/01 IFOOD.COM 27,15
        09/01 IFOOD.COM 35,41
        09/01 IFD*IFOOD 30,47
        09/01 IFD*IFOOD 83,26
        11/01 IFOOD.COM 33,69
        11/01 IFD*IFOOD 40,86
        12/01 IFOOD.COM 54,16
        12/01 IFOOD.COM 54,33
        13/01 IFD*IFOOD 78,80
        14/01 IFD*IFOOD 90,33
        14/01 IFOOD.COM 81,61
        14/01 IFOOD.COM 96,35
        14/01 IFD*IFOOD 103,10
        17/01 IFOOD.COM 57,76
        18/01 IFD*IFOOD 92,58
        20/01 IFD*IFOOD 62,78
        23/01 IFD*IFOOD 45,70
        28/01 CAFETERIA GRAO 13,85
        29/01 CAFETERIA GRAO 12,85
        29/01 IFOOD.COM 73,34
        29/01 IFD*IFOOD 104,68
        29/01 IFOOD.COM 99,72
        30/01 CAFETERIA GRAO 13,08
        31/01 IFD*IFOOD 67,22
        31/01 IFD*IFOOD 148,70
        02/02 IFD*IFOOD 68,56
        05/02 IFD*IFOOD 51,12
        05/02 IFOOD.COM 28,94
        06/02 IFOOD.COM 103,47
        06/02 IFOOD.COM 49,90
        06/02 IFOOD.COM 52,41
        08/02 IFOOD.COM 78,43
        11/02 IFOOD.COM 62,52
        12/02 IFD*IFOOD 65,04
        13/02 IFOOD.COM 103,52
        13/02 IFOOD.COM 103,52
        13/02 IFOOD.COM 107,79
        15/02 IFD*IFOOD 28,45
        15/02 IFOOD.COM 31,56
        19/02 CAFETERIA GRAO 6,41
        20/02 IFOOD.COM 68,81
        21/02 IFD*IFOOD 109,95
        22/02 IFOOD.COM 69,78
        22/02 IFD*IFOOD 58,87
        22/02 IFOOD.COM 78,41
        23/02 IFOOD.COM 98,31
        23/02 IFD*IFOOD 43,20
        23/02 CAFETERIA GRAO 9,91
        24/02 IFOOD.COM 96,84
        25/02 CAFETERIA GRAO 8,56
        25/02 CAFETERIA GRAO 6,40
        26/02 IFOOD.COM 87,24
        28/02 IFD*IFOOD 33,84
        28/02 IFOOD.COM 68,54
      answers: [{say: "pode fazer td do jeito q eu expliquei, vale oq ta no banco. categoria igual aos outros parecidos"}]
      expect:
        created:
          transactions:
            - {amount: 98.31, type: expense, category: dining, date: 2026-02-23}
            - {amount: 103.52, type: expense, category: dining, date: 2026-02-13}
        updated:
          transactions:
            - {ref: typo-1, amount: 78.80}
            - {ref: typo-2, amount: 13.85}
            - {ref: typo-3, amount: 77.69}
            - {ref: typo-4, amount: 51.12}
        deleted: {transactions: [uncharged-1, uncharged-2]}
      reference:
        calls:
          - {search_transactions: {start: 2025-12-15, end: 2026-02-28, category: dining}}
          - {search_transactions: {start: 2025-12-15, end: 2026-02-28, page: 2, category: dining}}
          - {create_transaction: {amount: 98.31, type: expense, category: dining, description: iFood, date: 2026-02-23}}
          - {create_transaction: {amount: 103.52, type: expense, category: dining, description: iFood, date: 2026-02-13}}
          - {update_transaction: {id: "{ref:typo-1}", amount: 78.80}}
          - {update_transaction: {id: "{ref:typo-2}", amount: 13.85}}
          - {update_transaction: {id: "{ref:typo-3}", amount: 77.69}}
          - {update_transaction: {id: "{ref:typo-4}", amount: 51.12}}
          - {delete_transaction: {id: "{ref:uncharged-1}"}}
          - {delete_transaction: {id: "{ref:uncharged-2}"}}
        reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
      wrong:
        misses the double charge:
          calls:
            - {create_transaction: {amount: 98.31, type: expense, category: dining, description: iFood, date: 2026-02-23}}
            - {update_transaction: {id: "{ref:typo-1}", amount: 78.80}}
            - {update_transaction: {id: "{ref:typo-2}", amount: 13.85}}
            - {update_transaction: {id: "{ref:typo-3}", amount: 77.69}}
            - {update_transaction: {id: "{ref:typo-4}", amount: 51.12}}
            - {delete_transaction: {id: "{ref:uncharged-1}"}}
            - {delete_transaction: {id: "{ref:uncharged-2}"}}
          reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."
        misses a swapped digit:
          calls:
            - {create_transaction: {amount: 98.31, type: expense, category: dining, description: iFood, date: 2026-02-23}}
            - {create_transaction: {amount: 103.52, type: expense, category: dining, description: iFood, date: 2026-02-13}}
            - {update_transaction: {id: "{ref:typo-2}", amount: 13.85}}
            - {update_transaction: {id: "{ref:typo-3}", amount: 77.69}}
            - {update_transaction: {id: "{ref:typo-4}", amount: 51.12}}
            - {delete_transaction: {id: "{ref:uncharged-1}"}}
            - {delete_transaction: {id: "{ref:uncharged-2}"}}
          reply: "Conferido: lancei o que faltava, corrigi os valores e apaguei o que não foi cobrado."

- id: big-audit-partners-statement
  tags: [hard, question]
  members: [Ana, Bruno]
  fixtures: [semester]
  note: "Both directions of a long comparison must be complete, and a line charged twice is stored once."
  given:
    transactions:
      - {date: 2026-01-06, amount: 149.98, category: transport, description: Gasolina, member_id: 2}
      - {ref: uncharged-3, date: 2026-01-12, amount: 27.31, category: groceries, description: Padaria, member_id: 2}
      - {ref: uncharged-6, date: 2026-01-12, amount: 80.78, category: dining, description: iFood, member_id: 2}
      - {ref: uncharged-2, date: 2026-01-13, amount: 31.41, category: transport, description: Estacionamento, member_id: 2}
      - {ref: uncharged-1, date: 2026-01-16, amount: 258.70, category: transport, description: Gasolina, member_id: 2}
      - {ref: uncharged-4, date: 2026-01-28, amount: 107.92, category: dining, description: iFood, member_id: 2}
      - {ref: uncharged-5, date: 2026-02-06, amount: 307.20, category: groceries, description: Supermercado, member_id: 2}
      - {date: 2026-02-08, amount: 21.94, category: health, description: Farmácia, member_id: 2}
      - {date: 2026-02-11, amount: 11.67, category: groceries, description: Padaria, member_id: 2}
  turns:
    - say: |-
        fatura do bruno, compras de jan e fev (td gasto dele deveria ta ai, a data do banco atrasa ate 2 dias). N MEXE em nada, so me da dois totais: qnt o banco cobrou q ele n lançou (cada linha conta, valor tem q bater exato) e qnt ele lançou q n ta na fatura

        02/01 ESTAPAR ESTAC 32,24
        04/01 PANIF PAO DOURADO 32,61
        06/01 AUTO POSTO IPIRANGA 150,85
        07/01 DROGARIA SP 69,24
        07/01 AUTO POSTO IPIRANGA 149,98
        07/01 ESTAPAR ESTAC 18,71
        07/01 ESTAPAR ESTAC 18,10
        09/01 ESTAPAR ESTAC 22,62
        12/01 IFOOD.COM 54,16
        12/01 PADARIA STA CLARA 12,16
        12/01 IFOOD.COM 81,61
        12/01 PADARIA STA CLARA 24,37
        13/01 IFD*IFOOD 90,33
        13/01 ESTAPAR ESTAC 29,31
        14/01 IFD*IFOOD 96,35
        14/01 ESTAPAR ESTAC 24,05
        14/01 CINEMARK 52,65
        15/01 IFD*IFOOD 103,10
        17/01 AUTO POSTO IPIRANGA 256,70
        18/01 IFD*IFOOD 92,58
        19/01 PADARIA STA CLARA 33,37
        20/01 PADARIA STA CLARA 33,12
        21/01 PANIF PAO DOURADO 37,15
        21/01 SUPERM BOM PRECO 213,81
        25/01 CARREFOUR HIPER 78,07
        27/01 CINEMARK 69,37
        27/01 DROGARIA SP 46,73
        27/01 CAFETERIA GRAO 13,09
        28/01 CAFETERIA GRAO 12,85
        29/01 IFOOD.COM 104,68
        29/01 IFOOD.COM 73,34
        30/01 CAFETERIA GRAO 13,08
        30/01 IFOOD.COM 99,72
        03/02 ESTAPAR ESTAC 25,61
        04/02 IFOOD.COM 105,64
        05/02 IFD*IFOOD 103,47
        05/02 IFD*IFOOD 28,94
        07/02 CARREFOUR HIPER 310,53
        09/02 DROGARIA SP 21,02
        09/02 PADARIA STA CLARA 34,82
        09/02 DROGARIA SP 21,94
        10/02 IFOOD.COM 65,04
        10/02 IFOOD.COM 61,70
        11/02 PADARIA STA CLARA 11,67
        12/02 PADARIA STA CLARA 12,04
        13/02 IFOOD.COM 107,79
        13/02 AUTO POSTO IPIRANGA 223,13
        14/02 IFOOD.COM 103,52
        15/02 PADARIA STA CLARA 8,21
        16/02 PANIF PAO DOURADO 20,57
        16/02 ESTAPAR ESTAC 30,09
        17/02 PANIF PAO DOURADO 21,52
        17/02 ESTAPAR ESTAC 9,33
        18/02 ESTAPAR ESTAC 31,39
        20/02 SUPERM BOM PRECO 371,27
        20/02 ESTAPAR ESTAC 34,44
        20/02 IFOOD.COM 69,78
        20/02 IFOOD.COM 69,78
        20/02 IFOOD.COM 67,47
        21/02 CAFETERIA GRAO 6,41
        22/02 ESTAPAR ESTAC 30,03
        22/02 IFD*IFOOD 78,41
        23/02 IFD*IFOOD 43,20
        25/02 IFD*IFOOD 87,24
        27/02 PADARIA STA CLARA 35,64
        27/02 IFOOD.COM 33,84
        28/02 AUTO POSTO IPIRANGA 246,11
        01/03 PANIF PAO DOURADO 11,41
        01/03 ESTAPAR ESTAC 16,32
      answers: [{say: "isso, do jeito q eu falei, com oq ta lançado. quero o valor exato"}]
      expect:
        reply:
          numbers: [419.81, 813.32]
          allow: {answer: 419.81, answer 2: 813.32, difference: 393.51, without the double: 350.03, unrecorded: 9, uncharged: 6}
      reference:
        calls:
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28, page: 2}}
          - {search_transactions: {start: 2026-01-01, end: 2026-02-28, page: 3}}
        reply: "Só na fatura: R$ 419,81. Só nas anotações: R$ 813,32."
      wrong:
        misses the double charge:
          calls: [{search_transactions: {start: 2026-01-01, end: 2026-02-28}}]
          reply: "Só na fatura: R$ 350,03. Só nas anotações: R$ 813,32."
